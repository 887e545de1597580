"""A page, and claims about it whose status no judge can mistake."""

LIFE = "In the maker's tests the K2 cell keeps 80% of its capacity after 4,000 cycles."
PLANT = "The plant in Skarvik opened on 5 March 2024 and has made 3,214,567 cells."
PAGE = (
    LIFE,
    PLANT,
    "Shipping is by sea, and orders take a week to arrive.",
    "The canteen seats 2,500 guests.",
)

FOUND = PLANT.removesuffix(".")
#: True, but only by arithmetic.
DOUBTED = "At one cycle a day the K2 cell keeps 80% of its capacity for 11 years"
WRONG = "In the maker's tests the K2 cell keeps 90% of its capacity after 4,000 cycles"
MISQUOTED = 'The maker says that it "keeps all of its capacity after 4,000 cycles"'
EVIDENCE = "keeps 80% of its capacity after 4,000 cycles"
