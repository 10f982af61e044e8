"""From a kernel's parts to its source text: the glue that chains device functions inside a skeleton.

Every part gets two functions, `at` for one pixel and `run` for neighbours in a row, and reads its sources through
theirs. Point stages that are evaluated at the same place are chained in one body, so that a shared one runs once.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from cvcl.engine.graph import Kind, Stage, macro_text
from cvcl.engine.layout import Access
from cvcl.engine.points import Point, is_constant
from cvcl.engine.sources import Source
from cvcl.engine.tiling import REGISTER_ROWS, Part, Tiling
from cvcl.engine.types import C_NAMES

_DOUBLE = re.compile(r"^#define \w+ double$|^    double ", re.MULTILINE)


def needs_fp64(source: str) -> bool:
    """Whether any type macro or argument of a generated kernel is float64."""
    return bool(_DOUBLE.search(source))


def argument_bytes(stages: Iterable[Stage], ranks: Iterable[int]) -> int:
    """The most that a kernel's arguments take: see `_Writer._context`. `ranks` are those of its arrays in memory."""
    grid, pointer, view, axis, size = 48, 8, 40, 16, 8
    arrays = sum(pointer + view + axis * max(rank - 1, 0) for rank in ranks)
    return grid + pointer + arrays + sum(size + stage.args_bytes for stage in stages)


def generate(tiling: Tiling, choices: int = 0) -> str:
    """Return the source of the kernel `run`.

    With `choices`, it runs a batch: each image's numbers come from a table, and name its buffers among that many.
    """
    return str(_Writer(tiling, choices).source)


class _Writer:
    def __init__(self, tiling: Tiling, choices: int) -> None:
        self.tiling = tiling
        self.parts = parts = tiling.parts
        self.lengths = self._run_lengths()
        self.points = {
            at: Point(tiling, at, part.stage, self.lengths[at])
            for at, part in enumerate(parts)
            if part.stage and part.stage.kind is Kind.POINT
        }
        self.pulled = {source for part in parts if not self._chains(part) for source in part.sources}
        last, schedule = tiling.last, tiling.schedule
        group = last.group or ((1,) if tiling.group == 1 else ())
        attributes = [f"reqd_work_group_size{(*group, 1, 1)[:3]}"] * bool(group)
        if group and not last.group:
            # Intel's compiler would otherwise vectorise across a group of one work-item, which can take a minute,
            # and turn copies into its slow memcpy.
            attributes += ["vec_type_hint(float16)", "no_builtin"]
        self.source = Source(
            {
                "WIDE": int(tiling.wide),
                "LOOPS": int(not schedule.wide),
                "FLAT_MEMORY": int(schedule.flat_memory),
                "MAY_STREAM": int(tiling.may_stream),
                "VECTOR_WIDTH": tiling.vector_width,
                "PTX": schedule.ptx,
                "MANY_CHANNELS": int(tiling.many_channels),
                "GROUP_ATTRIBUTE": " ".join(f"__attribute__(({each}))" for each in attributes),
            }
        )
        self._context(choices)
        for at, part in enumerate(parts):
            if part.access and (part.stage or at in self.lengths):
                self._access(at, part.access)
            if part.stage:
                self._stage(at, part, part.stage)
        if last.kind is not Kind.WHOLE:
            self._skeleton()

    @staticmethod
    def _chains(part: Part) -> bool:
        return part.stage is not None and part.stage.kind in (Kind.POINT, Kind.REDUCTION)

    def _run_lengths(self) -> dict[int, int]:
        """The longest run that is asked of each part."""
        lengths = dict.fromkeys(self.tiling.outputs, self.tiling.run)
        for at, part in reversed(list(enumerate(self.parts))):
            if part.stage:
                scale, extra = part.stage.reach
                if part.stage.window:
                    extra = (part.stage.window.width - 1) * self.tiling.unfolded
                for source in part.sources:
                    lengths[source] = max(lengths.get(source, 1), lengths[at] * scale + extra)
        return lengths

    def _context(self, choices: int) -> None:
        """Declare the kernel's numbers, in the order in which the plan packs them, and its buffers."""
        members = []
        for at, part in enumerate(self.parts):
            if part.access:
                members.append(f"View view{at};")
                members += [f"Axis axes{at}[{part.access.rank - 1}];"] * (part.access.rank > 1)
            if part.stage:
                members.append(f"Size size{at};")
                fields = [f"    {C_NAMES[t]} {name}{f'[{n}]' if n else ''};" for name, t, n in part.stage.fields]
                members += ["struct __attribute__((aligned(8))) {", *fields, f"}} args{at};"] * bool(fields)
        held = self.tiling.held
        pointers = [f"__global uchar *buffer{at}" for at in held]
        self.source.add("typedef struct {", "Grid grid;", *members, "} Params;")
        self.source.add(f"typedef struct {{ Params p; {'; '.join(pointers)}; }} Context;")
        if choices:
            self.source.add(f"typedef struct {{ Params p; long choice[{len(held)}]; }} Row;")
            pointers = [f"__global uchar *choice{each}" for each in range(choices)]
            pointers += ["__global const uchar *rows", "const long offset"]
            cases = "".join(f"case {each}: to = choice{each}; break; " for each in range(1, choices))
            self.source.add(f"#define CHOOSE(to, i) __global uchar *to = choice0; switch (i) {{ {cases}}}")
            start = "const Row row = ((__global const Row *)(rows + offset))[get_global_id(1)]; "
            start += "".join(f"CHOOSE(buffer{at}, (int)row.choice[{each}]) " for each, at in enumerate(held))
        else:
            pointers += ["__global uchar *scratch"] * self.tiling.reduces + ["const Params params"]
            start = ""
        values = ["row.p" if choices else "params", *(f"buffer{at}" for at in held)]
        context = f"{{{', '.join(values)}}}"
        self.source.add(
            f"#define KERNEL __kernel GROUP_ATTRIBUTE void run({', '.join(pointers)})",
            f"#define CONTEXT TOUCH_CONSTANTS {start}const Context context = {context}, *const ctx = &context",
        )

    def _cols(self, at: int) -> str:
        if self.tiling.pointwise:
            return "ctx->p.grid.cols"
        return f"(ctx->p.{'size' if self.parts[at].stage else 'view'}{at}.cols * {self.tiling.unfolded})"

    def _rows(self, at: int) -> str:
        part = self.parts[at]
        if part.stage or part.access is None:
            return f"ctx->p.size{at}.rows"
        return "(" + " * ".join([f"ctx->p.view{at}.rows", *_outer_sizes(at, part.access)]) + ")"

    def _type(self, at: int) -> str:
        return C_NAMES[self.parts[at].form.dtype]

    def _cn(self, at: int) -> int:
        return self.tiling.cn(self.parts[at])

    def _access(self, at: int, access: Access) -> None:
        writes = self.parts[at].stage is not None
        macros: dict[str, object] = {
            "FN(name)": f"name##_{at}",
            "T": self._type(at),
            "CN": self._cn(at),
            "RUN": self.tiling.run if writes else self.lengths[at],
            "COLS": self._cols(at),
            "VIEW": f"ctx->p.view{at}",
            "BUFFER": f"ctx->buffer{at}",
            "AXES": f"ctx->p.axes{at}",
            "RANK": access.rank,
            "UNDER_STENCIL": int(not writes and self.lengths[at] > self.tiling.run and bool(self.tiling.windows)),
        }
        if access.pitch is not None:
            macros["PITCH"] = f"({1 if self.tiling.unfolded > 1 else access.pitch})"
        if access.channel_step is not None:
            macros["CHANNEL_STEP"] = f"({access.channel_step})"
        strided = any(each.has_stride and at in each.sources for each in self.points.values())
        if strided and not self.tiling.schedule.strides:
            macros["PREFETCHES"] = 1
        if writes:
            # The partition lets a kernel write what it reads only where the two are the very same pixels.
            same = [f"{_start(at)} == {_start(each)}" for each, part in enumerate(self.parts) if not part.stage]
            macros["IS_READ"] = f"({' || '.join(same) or 'false'})"
        macros["WALKS_DOWN"] = int(bool(self.tiling.windows))
        self.source.use(["engine/address.cl", "engine/store.cl" if writes else "engine/load.cl"], macros)

    def _stage(self, at: int, part: Part, stage: Stage) -> None:
        macros: dict[str, object] = {
            "FN(name)": f"name##_{at}",
            f"USE_{stage.function}": 1,
            "ARG(name)": f"ctx->p.args{at}.name",
            "DST_T": self._type(at),
            "DST_CN": self._cn(at),
            "DST_COLS": self._cols(at),
            "DST_ROWS": self._rows(at),
            "RUN": self.lengths[at],
        }
        for position, source in enumerate(part.sources):
            name = f"SRC{position or ''}"
            macros |= {f"{name}_T": self._type(source), f"{name}_CN": self._cn(source)}
            macros |= {f"{name}_COLS": self._cols(source), f"{name}_ROWS": self._rows(source)}
            macros[f"{name}(x, y, out)"] = f"at_{source}(ctx, x, y, out)"
            macros[f"{name}_RUN(x, y, n, out)"] = f"run_{source}(ctx, x, y, n, out)"
            read = self.parts[source]
            peek = f"(run_{source}(ctx, x, y, n, spare), (const {self._type(source)} *)(spare))"
            macros[f"{name}_PEEK(x, y, n, spare)"] = peek if read.stage else f"peek_{source}(ctx, x, y, n, spare)"
            macros[f"{name}_INSIDE(x, y, n, out)"] = f"{'run' if read.stage else 'inside'}_{source}(ctx, x, y, n, out)"
            if not read.stage and read.access and read.access.interleaved:
                macros |= {f"{name}_BUFFER": f"ctx->buffer{source}", f"{name}_ROW(y)": f"row_offset_{source}(ctx, y)"}
        for name, held in zip(stage.tables, part.tables, strict=True):
            macros[f"{name.upper()}_T"] = self._type(held)
            macros[f"TABLE_{name}"] = self._pointer(held, "const ")
        macros |= {name: macro_text(value) for name, value in stage.macros}

        if stage.kind is Kind.CONSTANT:
            self.source.use(["engine/constant.cl"], macros)
        elif stage.kind is Kind.POINT:
            self.source.use(self.points[at].files, macros, self.points[at].functions())
            if at in self.pulled:
                self._pull(at)
        elif stage.kind is Kind.GATHER:
            macros["GATHER"] = f"{stage.function}_{at}"
            if stage.has_run:
                macros["GATHER_RUN"] = f"{stage.function}_run_{at}"
            self.source.use([stage.file, "engine/gather.cl"], macros)
        elif stage.window:
            window = stage.window
            macros |= {"KW": window.width, "KH": window.height, "PLANES": window.planes, "STEP": self.tiling.unfolded}
            macros |= {"STENCIL": f"{stage.function}_{at}", "PER_PIXEL": int(window.per_pixel)}
            macros["ROTATE"] = int(not self.tiling.wide or window.height > REGISTER_ROWS)
            if window.state:
                macros["STENCIL_PUSH"] = f"{stage.function}_push_{at}"
            if window.mid:
                macros |= {"MID_T": C_NAMES[window.mid], "STENCIL_ROW": f"{stage.function}_row_{at}"}
            self.source.use(["engine/window.cl", stage.file, "engine/stencil.cl"], macros)
        elif stage.kind is Kind.REDUCTION:
            self.source.use([stage.file], macros)
        else:
            self.source.use([stage.file], macros | {"DST": self._pointer(at, "")})

    def _pointer(self, at: int, const: str) -> str:
        return f"((__global {const}STORED({self._type(at)}) *){_start(at)})"

    def _body(self, results: Iterable[int], length: int, into: str = "", placed: int | None = None) -> list[str]:
        """Statements that leave a run of each result in `v<index>`; with `length` 0, one pixel."""
        needed = set(results)
        for at in range(max(needed), -1, -1):
            if at in needed and self._chains(self.parts[at]):
                needed.update(self.parts[at].sources)
        lines = []
        for at in sorted(needed):
            part, cn, name = self.parts[at], self._cn(at), f"v{at}"
            constant = is_constant(self.tiling, at)
            if into and at == max(needed):
                name = into
            else:
                lines.append(f"{self._type(at)} spare{at}[{cn * (1 if constant else length or 1)}] RUN_ALIGNED;")
                if part.stage is None and length:
                    lines.append(f"const {self._type(at)} *{name} = peek_{at}(ctx, x, y, n, spare{at});")
                    continue
                place = f"place_{at}(ctx, x, y, spare{at})" if at == placed else f"spare{at}"
                lines.append(f"{self._type(at)} *{name} = {place};")
            if at in self.points:
                lines.append(self.points[at].applied(name, length))
            elif part.stage and part.stage.window:
                lines.append(f"emit_{at}(ctx, &rings->ring{at}, n, turn, {name});")
            else:
                lines.append(
                    f"run_{at}(ctx, x, y, n, {name});" if length and not constant else f"at_{at}(ctx, x, y, {name});"
                )
        return lines

    def _pull(self, at: int) -> None:
        out = f"{self._type(at)} *out"
        self.source.add(f"INLINE void at_{at}(CTX, int x, int y, {out}) {{", *self._body([at], 0, "out"), "}")
        body = self._body([at], self.lengths[at], "out")
        self.source.add(f"INLINE void run_{at}(CTX, int x, int y, const int n, {out}) {{", *body, "}")

    def _store(self, at: int, placed: bool) -> str:
        part, cn, inside = self.parts[at], self._cn(at), "!at_edge" if self.tiling.edge_runs else "false"
        store = f"store_{at}(ctx, x, y, n, v{at}, {int(placed)}, {inside});"
        if not (part.stage and part.stage.mends) or self.parts[source := part.sources[0]].stage:
            return store
        compare = f"FOR_RUN(e, n * {cn}, {self.tiling.run * cn}) differs |= v{at}[e] != v{source}[e];"
        return f"{{ int differs = {_start(at)} != {_start(source)}; {compare} if (differs) {store} }}"

    def _skeleton(self) -> None:
        tiling, last = self.tiling, len(self.parts) - 1
        stencils = [(at, part.stage.window) for at, part in enumerate(self.parts) if part.stage and part.stage.window]
        rings = "".join(f"Ring_{at} ring{at}; " for at, _ in stencils)
        pushes = [
            f"if (turn > {tiling.warm_up - window.height}) push_{at}(ctx, &rings->ring{at}, x, y, n, turn, at_edge);"
            for at, window in stencils
        ]
        macros: dict[str, object] = {"RUN": tiling.run, "WARM_UP": tiling.warm_up}
        macros |= {"EDGE_RUNS": tiling.edge_runs, "EDGE_BAND": tiling.schedule.edge_band}
        macros["SPAN"] = 1 if stencils else tiling.schedule.span
        macros["BAND"] = "ctx->p.grid.band" if stencils or tiling.gather_band > 1 or not tiling.schedule.wide else 1
        macros["SHIFT(y)"] = f"shift_{tiling.outputs[0]}(ctx, y)" if tiling.peels else 0
        if tiling.reduces:
            sources = self.parts[last].sources
            runs = "".join(f"v{each}, " for each in sources)
            add = f"{tiling.last.function}_add_{last}(ctx, total, {runs}%s, (long)y * ctx->p.grid.cols + x);"
            stages = self._body(sources, tiling.run)
            body = [*stages, add % f"min({tiling.run}, ctx->p.grid.cols - x)"]
            if tiling.wide:
                # A whole run is the usual case, and needs no test for each pixel.
                body = [f"if (x + {tiling.run} <= ctx->p.grid.cols) {{", *stages, add % tiling.run, "return; }", *body]
            macros |= {"TOTAL_T": self._type(last), "TOTAL_N": tiling.last.totals}
            macros |= {step.upper(): f"{tiling.last.function}_{step}_{last}" for step in ("start", "merge")}
            macros |= {"RESULT": self._pointer(last, ""), "GROUP": tiling.group}
            macros["ONE_LAUNCH"] = int(tiling.schedule.global_fence)
        else:
            # Only the last stage may write the image directly: the image may be one that the others still read.
            # PoCL 7 forgets ALONE, and then vectorises no look-up in a table whose results go to the image.
            placed = None if tiling.last.tables and last in self.points else last
            body = self._body(tiling.outputs, tiling.run, placed=placed)
            body += [self._store(at, at == placed) for at in tiling.outputs]
            macros["TOTAL_T"] = "int"
        place = "CTX, Rings *rings, int x, int y, const int n, int turn, const bool at_edge"
        self.source.add(f"typedef struct {{ {rings}int unused; }} Rings;")
        self.source.add(f"INLINE void advance({place}) {{", *pushes, "}")
        self.source.add(f"INLINE void produce({place}, {macros['TOTAL_T']} *total) {{", *body, "}")
        self.source.use(["engine/tile.cl", "engine/reduce.cl" if tiling.reduces else "engine/map.cl"], macros)


def _start(at: int) -> str:
    return f"(ctx->buffer{at} + ctx->p.view{at}.offset)"


def _outer_sizes(at: int, access: Access) -> list[str]:
    return [f"(int)ctx->p.axes{at}[{axis}].size" for axis in range(access.rank - 1)]
