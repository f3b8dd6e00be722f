# The defaults of `ModularRecipe`.
