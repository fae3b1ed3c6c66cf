"""What a run measures. Times are in milliseconds unless a name says otherwise."""

from dataclasses import dataclass, field

from contest import OURS


@dataclass
class WorkloadRow:
    name: str
    ours: float
    dynamic: float
    limit: float
    peers: dict[str, float]
    guests: dict[str, float]
    # From the request to compile to the first result.
    first_result: dict[str, float]
    error: float
    # Why a contestant is missing, or how wrong it is.
    notes: dict[str, str]

    @property
    def gain(self) -> float:
        return min(self.peers.values()) / self.ours


@dataclass
class Growth:
    """A cost of each contestant on a variation, at its plain size and at the large one."""

    small: dict[str, float]
    large: dict[str, float]

    @property
    def ours(self) -> tuple[float, float]:
        return self.small[OURS], self.large[OURS]

    @property
    def best_peer(self) -> tuple[float, float]:
        """It need not be the same at both sizes."""
        small, large = (
            min(cost for name, cost in costs.items() if name != OURS)
            for costs in (self.small, self.large)
        )
        return small, large


@dataclass
class VariationRow:
    name: str
    time: Growth
    peak_megabytes: Growth
    error: float
    notes: dict[str, str]

    @property
    def gain(self) -> float:
        return self.time.best_peer[0] / self.time.ours[0]


@dataclass
class TinyCallRow:
    name: str
    eager_microseconds: float
    # By the kind of the inputs.
    our_microseconds: dict[str, float]


@dataclass
class NetworkRow:
    name: str
    ours: float
    peer: float
    # Peak megabytes: after compiling the model, after loading its library, and the peer's.
    compiled_peak: float
    loaded_peak: float
    peer_peak: float
    # From the request to compile to the first result.
    compile_seconds: float
    error: float
    # Another network, and Inductor's seconds for it.
    inductor: tuple[str, float] | None = None

    @property
    def gain(self) -> float:
        return self.peer / self.ours


@dataclass
class LayerRow:
    name: str
    ours: float
    onednn: float
    # Multiplications and additions, those of the padding included.
    operations: int
    error: float

    @property
    def gain(self) -> float:
        return self.onednn / self.ours


Row = WorkloadRow | VariationRow | LayerRow | NetworkRow | TinyCallRow


@dataclass
class Results:
    workloads: list[WorkloadRow] = field(default_factory=list)
    variations: list[VariationRow] = field(default_factory=list)
    networks: list[NetworkRow] = field(default_factory=list)
    layers: list[LayerRow] = field(default_factory=list)
    tiny_calls: list[TinyCallRow] = field(default_factory=list)
    # The share of the CPUs' time that other programs took.
    foreign_load: float = 0

    def add(self, row: Row) -> None:
        match row:
            case WorkloadRow():
                self.workloads.append(row)
            case VariationRow():
                self.variations.append(row)
            case NetworkRow():
                self.networks.append(row)
            case LayerRow():
                self.layers.append(row)
            case TinyCallRow():
                self.tiny_calls.append(row)
