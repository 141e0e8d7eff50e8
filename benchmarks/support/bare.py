"""The yardstick for `page.py`: a Streamlit page with one heatmap and one key."""

import plotly.graph_objects as go
import streamlit as st
import torch

st.session_state["presses"] = st.session_state.get("presses", 0) + st.button("Next", shortcut="Right")
heatmap = go.Heatmap(z=torch.rand(13, 13).tolist())
st.plotly_chart(go.Figure(heatmap, layout={"meta": str(st.session_state["presses"])}), key="chart")
