package main

// An entrant is a program that does a race's work on $subject. It prints a line
// of JSON for each way that it tried, with the rate under "per_second".
type entrant struct {
	name, line string
	env        []string
	// once spares a slow peer the second round.
	once bool
}

// A ratio divides an entrant's rate by the best of some others'.
type ratio struct {
	name string
	of   *entrant
	over []*entrant
	// subject, unless it is empty, is the row that the others are taken from.
	subject string
}

var (
	withAVX2 = []string{"FEDPRIV_KERNELS=avx2"}
	// Otherwise glibc hands large tensors back to the kernel, and PyTorch spends
	// much of every step on page faults.
	keepFreedMemory = []string{"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=17179869184"}
)

const (
	trainingJob  = " --model $subject --dim 256 --negatives 10 world/graph.tsv"
	ourTraining  = "parts train" + trainingJob
	peerTraining = "$python $peers/kge_speed.py" + trainingJob + " --loop "

	encodingJob  = " --encoder $subject --count 256 world/train.jsonl"
	peerEncoding = "$python $peers/encoder_speed.py" + encodingJob + " --batch-size 32 64"
)

var (
	trainer     = &entrant{name: "fedpriv", line: ourTraining}
	trainerAVX2 = &entrant{name: "fedpriv, AVX2", line: ourTraining, env: withAVX2}
	byHand      = &entrant{name: "PyTorch, updates by hand", line: peerTraining + "by-hand", env: keepFreedMemory}
	autograd    = &entrant{name: "PyTorch, sparse autograd", line: peerTraining + "autograd", env: keepFreedMemory, once: true}
	pykeen      = &entrant{name: "PyKEEN", line: peerTraining + "pykeen", env: keepFreedMemory, once: true}
)

var models = race{
	name: "peers/models", title: "Training, in triples a second", input: large,
	subjects: []string{"transe", "distmult", "complex", "rotate"},
	entrants: []*entrant{trainer, byHand, autograd, pykeen, trainerAVX2},
	ratios: []ratio{
		{name: "÷ best peer", of: trainer, over: []*entrant{byHand, autograd, pykeen}},
		{name: "÷ TransE", of: trainer, over: []*entrant{trainer}, subject: "transe"},
		{name: "÷ AVX2", of: trainer, over: []*entrant{trainerAVX2}},
	},
}

var (
	fp32      = &entrant{name: "fedpriv fp32", line: "parts encode --precision fp32" + encodingJob}
	fp32AVX2  = &entrant{name: "fedpriv fp32, AVX2", line: fp32.line, env: withAVX2}
	bf16      = &entrant{name: "fedpriv bf16", line: "parts encode --precision bf16" + encodingJob}
	torchFP32 = &entrant{name: "PyTorch fp32", line: peerEncoding + " --runtime fp32", env: keepFreedMemory}
	torchBF16 = &entrant{name: "PyTorch bf16", line: peerEncoding + " --runtime bf16", env: keepFreedMemory}
	onnx      = &entrant{name: "ONNX Runtime fp32", line: peerEncoding + " --runtime onnx", env: keepFreedMemory}
)

var encoders = race{
	name: "peers/encoders", title: "Encoding, in distinct questions a second", input: large,
	subjects: []string{"distilbert", "bert", "roberta"},
	entrants: []*entrant{torchFP32, fp32, onnx, bf16, torchBF16, fp32AVX2},
	ratios: []ratio{
		{name: "fp32 ÷ PyTorch", of: fp32, over: []*entrant{torchFP32}},
		{name: "fp32 ÷ ONNX Runtime", of: fp32, over: []*entrant{onnx}},
		{name: "bf16 ÷ PyTorch", of: bf16, over: []*entrant{torchBF16}},
		{name: "fp32 ÷ AVX2", of: fp32, over: []*entrant{fp32AVX2}},
	},
}
