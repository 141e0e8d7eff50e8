"""A page of your own, from our figures and ordinary widgets: `streamlit run examples/own_page.py`."""

import streamlit as st

import explorer

model = st.cache_resource(explorer.load)()
config = model.model.config

st.title("Where does the decoder look?")
text = st.text_input("A Japanese or English sentence", "私は猫が好きです。")
layer = st.slider("Layer", 1, config.decoder_layers, config.decoder_layers)
head = st.slider("Head", 1, config.heads)

try:
    result = explorer.run(model, text)
except explorer.Problem as problem:
    st.warning(str(problem))
    st.stop()

st.text(result.text)
st.plotly_chart(result.figure("cross-attention", layer=layer, head=head), theme=None)

table = result.table("cross-attention", layer=layer, head=head)
# Streamlit needs distinct column names, and a sentence may repeat a token.
table.columns = [f"{n}: {token}" for n, token in enumerate(table.columns, 1)]
st.dataframe(table.reset_index(names="query"), hide_index=True)
