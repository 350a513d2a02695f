"""The learning that the stages share: regression by AdaGrad, and back-off over contexts."""
