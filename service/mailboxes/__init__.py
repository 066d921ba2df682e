"""What can be done with a mailbox. Routes, jobs and commands all come through here."""
