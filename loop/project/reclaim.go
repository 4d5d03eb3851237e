package project

import "time"

// Reclaim says which objects of work that never landed a repository may delete,
// and when that is worth a search of the whole repository.
type Reclaim struct {
	Needed       []string  // commits and trees that stay, with all that they name
	StoredBefore time.Time // what is newer may belong to work in progress
	Expired      time.Time // attempts from before this are no longer kept
	Allowed      int64     // bytes that such work may take before any is deleted
	Least        int64     // bytes that must stand to be freed
}
