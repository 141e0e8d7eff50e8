"""Keys and values with room to grow, so that a step after a long prompt need not copy them all."""

from torch.nn import functional

from explorer.model.context import KeyValues


class Roomy(KeyValues):
    """The filled rows of `room`. Only one continuation may follow them, since it is written in place."""

    room: KeyValues

    @classmethod
    def within(cls, room: KeyValues, filled: int) -> "Roomy":
        known = cls(room.keys[..., :filled, :], room.values[..., :filled, :])
        known.room = room
        return known

    def followed_by(self, new: KeyValues) -> KeyValues:
        start = self.keys.shape[-2]
        end = start + new.keys.shape[-2]
        self.room.keys[..., start:end, :] = new.keys
        self.room.values[..., start:end, :] = new.values
        return Roomy.within(self.room, end)


def with_room(known: KeyValues, spare: int) -> KeyValues:
    """A batch of one, with that many empty rows below."""
    return KeyValues(*(functional.pad(rows, (0, 0, 0, spare))[None] for rows in known))
