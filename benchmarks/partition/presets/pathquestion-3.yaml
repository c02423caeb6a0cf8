family: [children, parents, spouse]
identity: [cause_of_death, ethnicity, gender, nationality, religion]
biography: [profession, institution, place_of_birth, place_of_death, location]
