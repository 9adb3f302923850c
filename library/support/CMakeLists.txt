solfft_component(support SOURCES log.cpp parallel.cpp USES fmt::fmt Threads::Threads)
