package branch

import "kelix/planning"

// Committer makes commits.
type Committer interface {
	Commit(tree, message string, parents ...string) (string, error)
}

// fileAdder is a repository that can put a file into a tree.
type fileAdder interface {
	Names(treeish, dir string) ([]string, error)
	WithFiles(treeish string, texts map[string]string) (string, error)
}

// CommitToMerge makes a commit whose receipts outlast a squash, since its tree has them too.
func CommitToMerge(repo Committer, tree, message, parent string) (string, error) {
	file, err := receiptFile(repo, tree, message, parent)
	if adder, ok := repo.(fileAdder); ok && err == nil && file.Name != "" {
		tree, err = adder.WithFiles(tree, map[string]string{planning.Path(file.Name): file.Text})
	}
	if err != nil {
		return "", err
	}
	return repo.Commit(tree, message, parent)
}

// receiptFile returns one with no name if there is nothing to write.
func receiptFile(repo Committer, tree, message, parent string) (file Edit, err error) {
	if adder, ok := repo.(fileAdder); ok {
		var earlier []string
		earlier, err = adder.Names(tree, planning.Path(planning.ReceiptsFolder))
		file.Name, file.Text = planning.ReceiptFile(message, parent, len(earlier))
	}
	return file, err
}

// showReceiptFile gives a checkout of the review branch the file that its last commit added to a tree.
func (b *Branch) showReceiptFile(tree, message, parent string) error {
	if !b.IsReview() {
		return nil
	}
	file, err := receiptFile(b.repo, tree, message, parent)
	if err != nil || file.Name == "" {
		return err
	}
	return b.folder.Replace(file.Name, "", file.Text)
}
