"""Stands in for `jaxtyping` in the browser, where no annotation is checked and its imports are slow."""


class Shaped:
    def __class_getitem__(cls, annotation: tuple[object, str]) -> object:
        """Return the array's own type for `Float[Array, "rows columns"]`."""
        return annotation[0]


Bool = Float = Int = Shaped
