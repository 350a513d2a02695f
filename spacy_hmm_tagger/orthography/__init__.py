"""What is known about characters and tokens, in any language and under any model."""
