"""Pictures from cameras, videos and photographs."""
