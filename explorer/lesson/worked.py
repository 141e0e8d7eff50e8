"""The arithmetic behind a clicked value, written out."""

from explorer.analysis import arithmetic
from explorer.analysis.arithmetic import Dot, Softmax
from explorer.figures.chart import Axis
from explorer.figures.style import number, percent
from explorer.lesson.formulas import ACTIVATIONS
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link, Menu, Slider, Worked
from explorer.lesson.view import link
from explorer.model import Part
from explorer.model.trace import AttentionTrace, FeedForwardTrace, NormTrace

Line = tuple[str, str]


def attention_cell(
    scene: Scene, attention: AttentionTrace, queries: Axis, keys: Axis, query: int, key: int
) -> Worked:
    cell = arithmetic.attention_cell(attention, scene.head, query, key)
    product = cell.product.result
    lines = [(scene.say("worked.product"), _dot(cell.product))]
    if cell.divisor != 1:
        lines.append(
            (
                scene.say("worked.scale"),
                f"{number(product)} ÷ {number(cell.divisor)} = {number(product / cell.divisor, 3)}",
            )
        )
    if cell.bias is not None:
        lines.append(
            (
                scene.say("worked.bias"),
                f"{number(product / cell.divisor)} + {_term(cell.bias)} = {number(cell.score)}",
            )
        )
    if cell.masked:
        lines.append((scene.say("worked.mask"), f"{number(cell.score)} → −∞"))
    lines.append((scene.say("worked.softmax"), _softmax(cell.softmax, number(cell.softmax.result, 3))))
    menus = [
        Menu(
            scene.say(f"label.{name}"),
            [Link(label, axis.links[n], n == chosen) for n, label in enumerate(axis.labels)],
        )
        for name, axis, chosen in (("query", queries, query), ("key", keys, key))
    ]
    return Worked(
        f"{queries.labels[query]} → {keys.labels[key]}", lines, link(key=key + 1), bool(scene.view.key), menus
    )


def norm_value(scene: Scene, norm: NormTrace, unit: int) -> Worked | None:
    if scene.is_off(Part.LAYER_NORM):
        return None
    value = arithmetic.norm_value(scene.module("_norm").norm, norm.input[scene.position], unit)
    centred, rms = value.value - value.mean, scene.config.norm == "rms"
    shift = "" if rms else f" + {_term(value.beta)}"
    lines = [
        (scene.say("worked.centre"), f"{number(value.value)} − {_term(value.mean)} = {number(centred)}"),
        (
            scene.say("worked.divide_rms" if rms else "worked.divide"),
            f"{number(centred)} ÷ {number(value.deviation)} = {number(value.normalized)}",
        ),
        (
            "× γ" if rms else "× γ + β",
            f"{number(value.normalized)} × {_term(value.gamma)}{shift} = {number(value.result)}",
        ),
    ]
    return _about_unit(scene, "dimension", unit, scene.config.d_model, lines[1:] if rms else lines)


def hidden_unit(scene: Scene, ffn: FeedForwardTrace, unit: int) -> Worked:
    module, x = scene.module(), ffn.input[scene.position]
    total = arithmetic.linear_unit(module.w_1, x, unit)
    name, activated = ACTIVATIONS[scene.config.activation], float(ffn.activated[scene.position, unit])
    lines = [
        (scene.say("worked.weighted_sum"), _dot(total)),
        (name, f"{name}({number(total.result)}) = {number(activated)}"),
    ]
    if ffn.gate is not None:
        gate = arithmetic.linear_unit(module.w_gate, x, unit).result
        lines.append(
            (scene.say("worked.gate"), f"{number(activated)} × {_term(gate)} = {number(activated * gate)}")
        )
    return _about_unit(scene, "unit", unit, scene.config.d_ffn, lines)


def logit(scene: Scene, token_id: int, rank: int, ranks: int) -> Worked:
    x = scene.trace.decoder.output[scene.step] / (
        scene.config.d_model**0.5 if scene.config.scale_output else 1
    )
    total = arithmetic.linear_unit(scene.checkpoint.model.linear, x, token_id)
    share = Softmax.of(scene.trace.logits[scene.step], token_id)
    lines = [
        (scene.say("worked.logit"), _dot(total)),
        (scene.say("worked.probability"), _softmax(share, percent(share.result))),
    ]
    return _about_unit(scene, "rank", rank, ranks, lines)._replace(
        title=scene.checkpoint.target.spelling(token_id)
    )


def embedding_value(scene: Scene, unit: int) -> Worked:
    embedding = scene.stack.embedding
    looked_up, scaled, total = (
        float(matrix[scene.position, unit])
        for matrix in (embedding.looked_up, embedding.scaled, embedding.output)
    )
    lines = [(scene.say("worked.look_up"), number(looked_up, 3))]
    if scene.config.scale_embeddings:
        lines.append(
            (
                f"× √{scene.config.d_model}",
                f"{number(looked_up, 3)} × {number(scene.config.d_model**0.5)} = {number(scaled)}",
            )
        )
    if embedding.positions is not None:
        position = float(embedding.positions[scene.position, unit])
        lines.append(
            (
                scene.say("worked.position"),
                f"{number(scaled)} + {_term(position)} = {number(total)}",
            )
        )
    return _about_unit(scene, "dimension", unit, scene.config.d_model, lines)


def _about_unit(scene: Scene, name: str, unit: int, count: int, lines: list[Line]) -> Worked:
    slider = Slider(scene.say(f"label.{name}"), "unit", unit + 1, 1, count)
    title = f"{scene.labels[scene.position]} · {slider.label} {unit + 1}"
    return Worked(title, lines, link(unit=unit + 1), bool(scene.view.unit), [slider])


def _term(value: float, digits: int = 2) -> str:
    text = number(value, digits)
    return f"({text})" if text.startswith("−") else text


def _dot(dot: Dot) -> str:
    terms = [f"{_term(a)}×{_term(b)}" for a, b in zip(dot.left[:2], dot.right[:2], strict=True)]
    return (
        " + ".join([*terms, "…", *([] if dot.bias is None else [_term(dot.bias)])])
        + f" = {number(dot.result)}"
    )


def _softmax(softmax: Softmax, result: str) -> str:
    exponent = number(softmax.score, 3) + (f" − {_term(softmax.shift, 3)}" if softmax.shift else "")
    return f"exp({exponent}) ÷ Σ = {number(softmax.exponential, 3)} ÷ {number(softmax.total, 3)} = {result}"
