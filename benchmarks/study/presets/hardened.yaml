dp: rr
epsilon: 8
