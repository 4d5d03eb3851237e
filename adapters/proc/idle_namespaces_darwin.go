package proc

// namespaces exist only on Linux.
type namespaces struct{}

func (*namespaces) beginRun() (end func()) { return func() {} }
