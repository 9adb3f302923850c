solfft_component(plan SOURCES problem.cpp recipe.cpp USES solfft_support)
