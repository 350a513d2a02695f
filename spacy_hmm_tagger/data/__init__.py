"""The batch of tokens that flows through every stage, and the columns that it is made of."""
