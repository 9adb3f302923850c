solfft_component(search
  SOURCES cost_model.cpp cuts.cpp factors.cpp forms.cpp planner.cpp search.cpp
          segment_lengths.cpp traffic.cpp tunings.cpp workload.cpp vector_cost.cpp vector_search.cpp
  USES solfft_plan)
