"""The app that a class connects to: Streamlit, our routes, and the queues that share one computer fairly."""
