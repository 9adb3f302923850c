#include "solution_map/graph.h"

#include "solution_map/map_limits.h"
#include "support/error.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>

#include <algorithm>

namespace solfft {
namespace {

/// A vertex for each node, in the file's order, and an edge for each reference.
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Place>;
using Vertex = Graph::vertex_descriptor;

Graph graph_of(const SolutionMap& map) {
    const std::vector<Place> places = map.places();
    Graph graph(places.size());
    for (Vertex vertex = 0; vertex < places.size(); ++vertex) {
        graph[vertex] = places[vertex];
        for (const NodeRef& reference : references(places[vertex].node())) {
            const Place child = map.resolve(places[vertex], reference);
            boost::add_edge(vertex, std::ranges::lower_bound(places, child) - places.begin(),
                            graph);
        }
    }
    return graph;
}

/// Adds up the size of each tree as the search leaves it, so shared nodes are visited only once.
struct TreeSizes : boost::default_dfs_visitor {
    const SolutionMap* map;
    std::vector<int>* sizes;

    void back_edge(Graph::edge_descriptor edge, const Graph& graph) const {
        const Place ancestor = graph[boost::target(edge, graph)];
        throw Error(Status::bad_file, "{}: refers to {}[{}], which leads back to it in a cycle",
                    map->where(graph[boost::source(edge, graph)]), ancestor.entry->token,
                    ancestor.option);
    }

    void finish_vertex(Vertex vertex, const Graph& graph) const {
        int& size = (*sizes)[vertex];
        for (const Vertex child : boost::make_iterator_range(adjacent_vertices(vertex, graph)))
            size += (*sizes)[child];
        if (size > map_limits::tree_nodes)
            throw Error(Status::bad_file, "{}: its tree has {} nodes, and the limit is {}",
                        map->where(graph[vertex]), size, map_limits::tree_nodes);
    }
};

} // namespace

void check_graph(const SolutionMap& map) {
    const Graph graph = graph_of(map);
    std::vector<int> sizes(boost::num_vertices(graph), 1);
    std::vector<boost::default_color_type> colors(sizes.size());
    boost::depth_first_search(graph, TreeSizes{{}, &map, &sizes}, colors.data());
}

std::vector<Place> unreachable_nodes(const SolutionMap& map) {
    const Graph graph = graph_of(map);
    std::vector<boost::default_color_type> colors(boost::num_vertices(graph), boost::white_color);
    for (Vertex vertex = 0; vertex < colors.size(); ++vertex)
        if (is_root(graph[vertex]))
            boost::depth_first_visit(graph, vertex, boost::default_dfs_visitor(), colors.data());

    std::vector<Place> unreachable;
    for (Vertex vertex = 0; vertex < colors.size(); ++vertex)
        if (colors[vertex] == boost::white_color &&
            !std::holds_alternative<DummyNode>(graph[vertex].node()))
            unreachable.push_back(graph[vertex]);
    return unreachable;
}

} // namespace solfft
