package main

// An input is a generated world. Its cases run in a folder of its own.
type input struct {
	name                           string
	entities, relations, questions int
}

var (
	none  = input{name: "none"}
	small = input{"small", 4000, 12, 1000}
	large = input{"large", 50_000, 12, 2000}
	tenth = input{"tenth", 100_000, 300, 500}
	full  = input{"full", 1_000_000, 3000, 5000}
)

// shrunk is what -tiny makes of an input.
func (in input) shrunk() input {
	return input{in.name, min(in.entities, 500), min(in.relations, 12), min(in.questions, 200)}
}

// A job is one row of a table: a command line, timed on each input.
type job struct {
	name string
	// line is split at spaces, and then its $variables are replaced. The folder
	// "scratch" is deleted after every job.
	line string
	// beside are further lines that run at the same time and count with it.
	beside []string
	// needs are the jobs whose output it reads.
	needs []*job
	// files are written first, by name.
	files map[string]string
	// against is the job by whose time this one's is divided.
	against *job
	// smallOnly leaves out the large input, which would take minutes.
	smallOnly bool
	// clients, unless 0, ask questions of a line that serves until it is stopped.
	clients int
}

// Early stopping would give each variant another amount of work, so most jobs
// train for a short, fixed schedule.
const (
	world    = " --config world/config.yaml --seed $seed"
	schedule = " --kge-epochs 10 --qa-epochs 2"
	training = "fedpriv train" + world + schedule
	sweeping = "fedpriv sweep" + world + schedule + " --sigma 0,0.1"
	declared = "--entities world/entities.tsv"
	anchor   = "--ranker anchor"
)

var (
	generate = &job{name: "data generate", line: "fedpriv data generate --entities $entities --relations $relations --questions $questions --seed $seed --out world"}
	split    = &job{name: "data split", line: "fedpriv data split --config world/config.yaml --out split", needs: []*job{generate}}
	train    = &job{name: "train", line: training + " --out run", needs: []*job{generate}}
	sweep    = &job{name: "sweep of two σ --no-attack", line: sweeping + " --no-attack --out sweep", needs: []*job{generate}}
	secure   = &job{name: anchor + " --fusion secure", line: training + " " + anchor + " --fusion secure --out secure", needs: []*job{generate}, against: anchored}
	anchored = &job{name: anchor, line: training + " " + anchor + " --out anchored", needs: []*job{generate}, against: train}
	public   = variant(declared, train)

	authority = &job{name: "certs init", line: "fedpriv certs init --out ca"}
	request   = &job{name: "certs request", line: "fedpriv certs request --out party"}
	sign      = &job{name: "certs sign", line: "fedpriv certs sign --ca ca --request party/request.pem --name crews --out scratch", needs: []*job{authority, request}}
	trial     = &job{name: "certs trial", line: "fedpriv certs trial --silos crews,harbours,trade --out trial"}

	trainAtScale = &job{name: "train --kge-epochs 30", line: "fedpriv train" + world + " --kge-epochs 30 --out run", needs: []*job{generate}}
)

var commands = group{name: "commands", title: "Commands", inputs: []input{small, large}, columns: costs, jobs: []*job{
	generate,
	split,
	{name: "data stats", line: "fedpriv data stats --config world/config.yaml", needs: []*job{generate}},
	{name: "train, default schedule", line: "fedpriv train" + world + " --out scratch", needs: []*job{generate}},
	train,
	sweep,
	{name: "sweep of two σ", line: sweeping + " --out scratch", needs: []*job{generate}, smallOnly: true},
	{name: "report", line: "fedpriv report --out scratch sweep", needs: []*job{sweep}},
	{name: "attack --target embeddings", line: "fedpriv attack --run run --target embeddings", needs: []*job{train}},
	{name: "attack --target candidates", line: "fedpriv attack --run run --target candidates", needs: []*job{train}},
	{name: "attack --target scores", line: "fedpriv attack --run secure --target scores", needs: []*job{secure}},
	{name: "attack --adversary silo:crews", line: "fedpriv attack --run anchored --adversary silo:crews", needs: []*job{anchored}},
	{name: "audit", line: "fedpriv audit --run run --out scratch", needs: []*job{train}},
	{name: "ask, cold", line: "fedpriv ask --run run $asked", needs: []*job{train}},
	{
		name: "server and three silos",
		line: "fedpriv server --certs trial/server --listen $address --silos crews,harbours,trade --out scratch" +
			" --train split/train.jsonl --dev split/dev.jsonl --test split/test.jsonl --synthetic" + schedule,
		beside: []string{silo("crews"), silo("harbours"), silo("trade")},
		files:  map[string]string{"policy.yaml": policy},
		needs:  []*job{split, trial},
	},
}}

const policy = `peers: [crews, harbours, trade]
fusions: [concat]
unions: [masked]
min-sigma: 0
exact-neighbours: true
entity-names: true
`

// silo keeps its state beside its key, since that folder exists.
func silo(name string) string {
	home := "trial/silos/" + name
	return "fedpriv silo --server $address --policy policy.yaml --graph split/silos/" + name + ".tsv --certs " + home + " --state " + home
}

var serving = group{name: "ui", title: "Unseen questions over loopback HTTP", inputs: []input{small, large}, columns: latencies, jobs: []*job{
	{name: "ui, one client", line: ui, clients: 1, needs: []*job{train}},
	{name: "ui, 64 clients", line: ui, clients: 64, needs: []*job{train}},
}}

const ui = "fedpriv ui --run run --addr $address"

var standalone = group{name: "standalone", title: "Commands that take no generated input", inputs: []input{none}, columns: costs, jobs: []*job{
	{name: "demo", line: "fedpriv demo --out scratch"},
	{name: "reproduce, two cells", line: "fedpriv reproduce --data $data --experiment hops --dataset pathquestion --seed 1 --encoder ngram --out scratch" + schedule},
	{name: "dp epsilon", line: "fedpriv dp epsilon --noise-multiplier 1.5" + steps},
	{name: "dp epsilon --accountant rdp", line: "fedpriv dp epsilon --accountant rdp --noise-multiplier 1.5" + steps},
	{name: "dp calibrate", line: "fedpriv dp calibrate --epsilon 1" + steps},
	{name: "completion", line: "fedpriv completion bash"},
	authority,
	request,
	sign,
	{name: "certs revoke", line: "fedpriv certs revoke --ca ca --name crews", needs: []*job{sign}},
	trial,
}}

const steps = " --sample-rate 0.01 --steps 10000 --delta 1e-6"

var variants = group{name: "variants", title: "Variants of train", inputs: []input{small, large}, columns: costs, jobs: []*job{
	train,
	variant("--kge distmult", train),
	variant("--kge complex", train),
	variant("--kge rotate", train),
	variant("--encoder bert", train),
	variant("--encoder roberta", train),
	variant("--encoder ngram", train),
	variant("--precision fp32", train),
	variant("--hops 3", train),
	variant("--enrich none", train),
	variant("--enrich pooled", train),
	variant("--union plain", train),
	onSmall(variant("--union ckks", train)),
	variant("--fusion mean", train),
	variant("--align", train),
	variant("--sigma 0.1", train),
	variant("--sigma 0.1 --perturb-at eval", train),
	variant("--ranker relchain", train),
	anchored,
	secure,
	variant(anchor+" --exchange dense", anchored),
	variant(anchor+" --candidates all", anchored),
	public,
	variant(declared+" --dp rr --epsilon 8", public),
	onSmall(variant(declared+" --dp sgd --epsilon 8", public)),
	onSmall(variant(declared+" --preset hardened", public)),
	onSmall(variant("--preset paper", train)),
}}

func variant(flags string, against *job) *job {
	return &job{name: flags, line: training + " --out scratch " + flags, needs: []*job{generate}, against: against}
}

func onSmall(j *job) *job {
	j.smallOnly = true
	return j
}

var scale = group{name: "scale", title: "Up to WebQSP's size", inputs: []input{tenth, full}, columns: costs, growth: true, jobs: []*job{
	generate,
	trainAtScale,
	{name: "attack --target embeddings", line: "fedpriv attack --run run --target embeddings", needs: []*job{trainAtScale}},
}}
