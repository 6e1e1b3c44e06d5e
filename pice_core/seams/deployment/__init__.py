"""What runs where: services joined with their images, variables and code, in the stacks that run together."""
