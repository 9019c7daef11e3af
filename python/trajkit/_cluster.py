Clustering=cluster=None
