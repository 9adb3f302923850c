solfft_component(tuner SOURCES mutate.cpp proposer.cpp tuner.cpp USES solfft_runtime solfft_search)
