"""Tables' events as Server-Sent Events. An open stream holds no thread and no database connection."""
