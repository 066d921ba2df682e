"""Everything that needs torch. A serving process imports only the options from here."""
