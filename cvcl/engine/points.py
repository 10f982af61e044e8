"""The glue that applies a point stage's device function to a run, in the form of loop that a compiler does best with.

`apply` does one pixel or element. Where a run is not in registers, `apply_run` holds the loop, since only a function's
argument can be marked as overlapping nothing else.
"""

from cvcl.engine.graph import Kind, Stage
from cvcl.engine.tiling import Tiling
from cvcl.engine.types import C_NAMES, U8


def is_constant(tiling: Tiling, at: int) -> bool:
    """Whether a part is held as one pixel. On a CPU, element functions take a colour as a run, to stay flat."""
    stage = tiling.parts[at].stage
    if stage is None or stage.kind is not Kind.CONSTANT:
        return False
    flat = all(part.stage and part.stage.elementwise for part in tiling.parts if at in part.sources)
    return stage.cn == 1 or tiling.schedule.wide or tiling.many_channels or not flat


class Point:
    """Part `at` of a kernel: a point stage, whose runs have up to `length` pixels."""

    def __init__(self, tiling: Tiling, at: int, stage: Stage, length: int) -> None:
        self.tiling, self.at, self.stage, self.length = tiling, at, stage, length
        self.sources = tiling.parts[at].sources
        self.cn = tiling.cn(tiling.parts[at])
        self.counts = [tiling.cn(tiling.parts[each]) for each in self.sources]
        # Elements from one pixel of each source to the next.
        self.strides = [
            cn * (not is_constant(tiling, each)) for each, cn in zip(self.sources, self.counts, strict=True)
        ]
        alike = all(cn == (self.cn if stride else 1) for cn, stride in zip(self.counts, self.strides, strict=True))
        # One loop can run over all elements, which vectorises without shuffles.
        self.is_flat = stage.elementwise and alike
        self.takes_runs = stage.has_run and all(self.strides)
        self.has_stride = not self.is_flat and not self.takes_runs
        schedule = tiling.schedule
        self.in_planes = self.has_stride and not schedule.strides and not stage.elementwise and 1 < self.cn <= 4
        colours = any(map(self._is_colour, (at, *self.sources)))
        self.in_words = self.has_stride and schedule.strides and not schedule.wide and colours

    def _is_colour(self, at: int) -> bool:
        part = self.tiling.parts[at]
        return part.form.dtype == U8 and self.tiling.cn(part) in (3, 4) and not is_constant(self.tiling, at)

    @property
    def files(self) -> list[str]:
        return [self.stage.file] + ["engine/interleave.cl"] * self.in_planes + ["engine/words.h"] * self.in_words

    def functions(self) -> str:
        types = [C_NAMES[self.tiling.parts[each].form.dtype] for each in self.sources]
        declared = "".join(f"const {kind} *in{k}, " for k, kind in enumerate(types))
        text = f"INLINE void apply_{self.at}(CTX, {declared}DST_T *out, int i) {{ {self._one()} }}"
        if self.tiling.wide or self.takes_runs:
            return text
        runs = "".join(f"in{k}, " for k in range(len(types)))
        if self.in_planes:
            loop = self._planes()
        elif self.in_words:
            loop = self._words()
        else:
            loop = self._loop(runs, "out", self.length)
        return f"{text}\nINLINE void apply_run_{self.at}(CTX, {declared}DST_T *ALONE out, const int n) {{ {loop} }}"

    def applied(self, into: str, length: int) -> str:
        """A statement that computes `n` pixels, of at most `length`, from the sources' `v<index>`; with 0, one."""
        at, runs = self.at, "".join(f"v{each}, " for each in self.sources)
        if length and self.takes_runs:
            return f"{self.stage.function}_run_{at}({runs}n, {into});"
        if not length or self.tiling.wide:
            return self._loop(runs, into, length)
        if not self.in_planes:
            return f"apply_run_{at}(ctx, {runs}{into}, n);"
        planes = f"{C_NAMES[self.stage.dtype]} planes{at}[{self.cn * self.length}] RUN_ALIGNED;"
        return f"{planes} apply_run_{at}(ctx, {runs}planes{at}, n); interleave_{at}(planes{at}, n, {into});"

    def _one(self) -> str:
        stage, cn = self.stage, self.cn
        extra = [f"ARG({name})" for name, _, _ in stage.fields] + [f"TABLE({name})" for name in stage.tables]
        if not stage.elementwise:
            values = [f"in{k} + i * {stride}" for k, stride in enumerate(self.strides)]
            call = f"DST_T pixel[{cn}]; FN({stage.function})({', '.join([*values, 'pixel', *extra])});"
            # With a 32-bit index, LLVM does not vectorise four channels.
            return f"{call} EACH(c, {cn}) out[(long)i * {cn} + c] = pixel[c];"
        if self.is_flat:
            values = [f"in{k}[{'i' if stride else 0}]" for k, stride in enumerate(self.strides)]
            return f"out[i] = FN({stage.function})({', '.join(values + extra)});"
        values = [f"in{k}[i * {stride} + {'c' if self.counts[k] > 1 else 0}]" for k, stride in enumerate(self.strides)]
        return f"EACH(c, {cn}) out[i * {cn} + c] = FN({stage.function})({', '.join(values + extra)});"

    def _loop(self, runs: str, into: str, length: int) -> str:
        scale = self.cn if self.is_flat else 1
        loop = f"FOR_RUN(i, n * {scale}, {length * scale})" if length else f"EACH(i, {scale})"
        return f"{loop} apply_{self.at}(ctx, {runs}{into}, i);"

    def _planes(self) -> str:
        """A loop that fills a plane of `out` for each channel, so that its stores have no stride."""
        pixels = "".join(f"in{k} + i * {stride}, " for k, stride in enumerate(self.strides))
        body = f"DST_T pixel[{self.cn}]; apply_{self.at}(ctx, {pixels}pixel, 0);"
        return f"FOR_RUN(i, n, {self.length}) {{ {body} EACH(c, {self.cn}) out[c * {self.length} + i] = pixel[c]; }}"

    def _words(self) -> str:
        """A loop that takes and gives each 8-bit colour as one word."""
        before = body = pixels = ""
        for k, (each, stride) in enumerate(zip(self.sources, self.strides, strict=True)):
            if self._is_colour(each):
                before += f"uint words{k}[RUN] RUN_ALIGNED; to_words(in{k}, {stride}, n, 2048, words{k}); "
                body += f"uchar pixel{k}[4]; EACH(c, 4) pixel{k}[c] = words{k}[i] >> 8 * c; "
            pixels += f"pixel{k}, " if self._is_colour(each) else f"in{k} + i * {stride}, "
        if not self._is_colour(self.at):
            return f"{before}FOR_COLOURS(i, n) {{ {body}apply_{self.at}(ctx, {pixels}out + (long)i * DST_CN, 0); }}"
        body += f"uchar pixel[4]; apply_{self.at}(ctx, {pixels}pixel, 0); words[i] = as_word(pixel, DST_CN);"
        return f"{before}uint words[RUN] RUN_ALIGNED; FOR_COLOURS(i, n) {{ {body} }} from_words(words, n, DST_CN, out);"
