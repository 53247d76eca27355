"""Results in the forms that books print. Each form is a guess, and is used only once the kernel has shown it equal."""
