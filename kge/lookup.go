package kge

// ModelNamed returns the model of that name, or nil if [Models] does not list it.
func ModelNamed(name string) Model { return models[name] }
