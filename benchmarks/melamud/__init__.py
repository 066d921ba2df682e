"""Melamud, Bornea and Barker (2019), repeated: Tables 2 and 3, and Figure 5."""
