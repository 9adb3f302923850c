solfft_component(plan
  SOURCES buffers.cpp chain.cpp plan.cpp problem.cpp recipe.cpp rules.cpp single_pass.cpp task.cpp
          validate.cpp
  USES solfft_generator)
