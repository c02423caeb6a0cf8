package qa

// A Question asks for entities a few hops away from its topic.
type Question struct {
	// Text is the question as it was asked, without markup.
	Text string
	// Mention is the byte range of Text that names the topic; empty if unknown.
	Mention [2]int
	// Topic and Answers are entity names. There may be no answer.
	Topic   string
	Answers []string
	// Type groups questions in the metrics. It is never an input to a ranker.
	Type string
	// Source is where the question was read, as FILE:LINE.
	Source string
}

// Masked returns the text with the topic's mention replaced by a placeholder.
func (q Question) Masked(placeholder string) string {
	if q.Mention[0] == q.Mention[1] {
		return q.Text
	}
	return q.Text[:q.Mention[0]] + placeholder + q.Text[q.Mention[1]:]
}
