"""What every operation needs: the context, permitted paths, versions, views and secrets."""
