package inquiry

import "slices"

// A Node is an entity in the picture, which is a tree of walks from the topic.
// The topic comes first, and every other node after its parent.
type Node struct {
	// Step leads here from the parent. The topic's has only To.
	Step
	Parent int `json:"parent"` // −1 for the topic
	// Place is the line in the ranking of the answer whose walk ends here, or 0.
	Place int  `json:"place"`
	Gold  bool `json:"gold"`
	// More counts the entity's neighbours that are not drawn beside it.
	More int `json:"more"`

	entity int32
	hop    int
}

// What a picture has room for.
const drawnAnswers, drawnLeaves = 6, 14

// draw returns the walks to the best answers and the best gold one, and around
// them as many other edges as there is room for.
func (in *Inquiry) draw(walks *walker, best []int32, gold *Gold) []Node {
	s := sketch{in, []Node{{To: in.name(walks.topic), Parent: -1, entity: walks.topic}}}
	for i, entity := range best[:min(len(best), drawnAnswers)] {
		s.follow(walks.to(entity), i+1)
	}
	if gold != nil && gold.Answers[0].InGraph {
		s.follow(walks.to(gold.Answers[0].id), gold.Answers[0].Place)
	}
	if walks.neighbours != nil {
		s.fill()
	}
	for i := range s.nodes {
		node := &s.nodes[i]
		node.Gold = gold != nil && slices.ContainsFunc(gold.Answers, func(a GoldAnswer) bool { return a.id == node.entity })
	}
	return s.nodes
}

type sketch struct {
	*Inquiry
	nodes []Node
}

// child returns the node for a step from a parent, which it adds if need be.
func (s *sketch) child(parent int, entity int32) int {
	if i := slices.IndexFunc(s.nodes, func(n Node) bool { return n.Parent == parent && n.entity == entity }); i >= 0 {
		return i
	}
	from := s.nodes[parent]
	s.nodes = append(s.nodes, Node{Step: s.step(from.entity, entity), Parent: parent, entity: entity, hop: from.hop + 1})
	return len(s.nodes) - 1
}

func (s *sketch) follow(walk []int32, place int) {
	if walk == nil {
		return
	}
	node := 0
	for _, entity := range walk[1:] {
		node = s.child(node, entity)
	}
	s.nodes[node].Place = place
}

// fill gives each node in turn one more of its neighbours, until the picture is full.
func (s *sketch) fill() {
	neighbours, caps := s.answerer.Neighbours, s.view.Plan.QA.Caps()
	undrawn := func(entity int32) bool {
		return !slices.ContainsFunc(s.nodes, func(n Node) bool { return n.entity == entity })
	}
	for grew := true; grew; {
		grew = false
		for parent := 0; parent < len(s.nodes) && s.leaves() < drawnLeaves; parent++ {
			if node := s.nodes[parent]; node.hop < len(caps) {
				list := neighbours.First(node.entity, caps[node.hop])
				if i := slices.IndexFunc(list, undrawn); i >= 0 {
					s.child(parent, list[i])
					grew = true
				}
			}
		}
	}
	for i := range s.nodes {
		node := &s.nodes[i]
		node.More += neighbours.Degree(node.entity)
		if node.Parent < 0 {
			continue
		}
		node.More--
		if parent := &s.nodes[node.Parent]; parent.Parent < 0 || s.nodes[parent.Parent].entity != node.entity {
			parent.More--
		}
	}
}

func (s *sketch) leaves() int {
	parents := map[int]bool{}
	for _, node := range s.nodes[1:] {
		parents[node.Parent] = true
	}
	return len(s.nodes) - len(parents)
}
