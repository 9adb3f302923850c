solfft_component(plan
  SOURCES buffers.cpp chain.cpp cut.cpp groups.cpp interleave.cpp plan.cpp problem.cpp real_to_real.cpp
          recipe.cpp rules.cpp segments.cpp single_pass.cpp task.cpp validate.cpp windows.cpp
  USES solfft_generator)
