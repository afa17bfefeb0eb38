"""`gestured label`: a page on which to look at recordings and label them."""
