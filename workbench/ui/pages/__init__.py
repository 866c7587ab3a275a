"""The pages. Each gathers choices, calls the library and shows what comes back."""
