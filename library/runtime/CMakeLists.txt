solfft_component(runtime SOURCES by_samples.cpp choose_plan.cpp convolution.cpp executable.cpp
                         explain.cpp
                 USES solfft_search solfft_solution_map solfft_device)
