"""The plain types that the stages hand each other: settings, snapshots, marks, pages, errors."""
