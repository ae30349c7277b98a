package manifest

// IsVariableName reports whether name has the form that required_env_vars asks for.
func IsVariableName(name string) bool { return variableForm.MatchString(name) }

// IsReservedVariable reports whether the sandbox sets the variable, so that no skill may declare it.
func IsReservedVariable(name string) bool { return reservedVariable.MatchString(name) }
