"""Random graphs of CompletableFuture stages. All of a script runs on one thread, except for its batches.

    graph                                        the first line
    make HOW TYPE EXECUTOR ENDING                a future with no source; futures are numbered from 0
    then METHOD FIRST EXECUTOR ENDING SECOND     a stage; SECOND is its other source, or what a compose returns
    allOf|anyOf SOURCE...
    complete N, fail N ENDING, cancel N INTERRUPT, completeAsync N EXECUTOR ENDING
    run K, drop K                                what the manual executor does with one of the tasks that it holds
    batch PARALLELISM                            defers the steps that follow, up to a join
    join N                                       one task of a ForkJoinPool takes those steps and joins future N
    end                                          the last line: completes what is left

EXECUTOR is sync (the plain method), or else manual, direct, rejecting or, in a batch, forkJoin (the Async one). ENDING
is how the stage's function ends: it returns, throws one of EXCEPTIONS, or is a number N, and completes future N before
it returns.

Java does not say in which order the dependents of one future run, so no result here depends on that: the sources of
an "either" or an anyOf are never completed by the same step, and a function completes only a future that nothing else
in its step can.
"""

import re

STEPS = 40
EXCEPTIONS = ["boom", "completion", "emptyCompletion", "execution", "cancellation"]
EXECUTORS = ["manual", "manual", "manual", "direct", "direct", "rejecting"]

# For each method, the types of its first source, its second and its result. None is any, and "same" the first's.
METHODS = {
    "thenApply": (None, None, "int"),
    "thenAccept": (None, None, "void"),
    "thenRun": (None, None, "void"),
    "thenCompose": (None, "int", "int"),
    "handle": (None, None, "int"),
    "whenComplete": (None, None, "same"),
    "exceptionally": (None, None, "same"),
    "exceptionallyCompose": (None, "same", "same"),
    "copy": (None, None, "same"),
    "thenCombine": ("int", "int", "int"),
    "thenAcceptBoth": ("int", "int", "void"),
    "runAfterBoth": (None, None, "void"),
    "applyToEither": (None, "same", "int"),
    "acceptEither": (None, "same", "void"),
    "runAfterEither": (None, None, "void"),
}


class GraphScript:
    def __init__(self, random):
        self.random = random
        self.types = []
        self.causes = []  # for each future, those whose completion can complete it, itself included
        self.roots = []
        self.unused_roots = []
        self.failure_rate = random.uniform(0.05, 0.5)
        self.async_rate = random.uniform(0, 0.8)

    def lines(self):
        yield "graph"
        yield self.make("new", "int")
        # Building comes mostly first, so that stages meet both incomplete sources and complete ones.
        building = self.random.randint(STEPS // 4, STEPS * 2 // 3)
        for index in range(1, STEPS):
            builds = self.random.random() < (0.9 if index < building else 0.25)
            mix = {self.make: 3, self.then: 12, self.gather: 2} if builds else {self.finish: 3, self.serve: 2}
            yield self.random.choices(list(mix), mix.values())[0]()
        yield "end"

    def make(self, how=None, result=None):
        how = how or self.random.choice(["new", "new", "new", "new", "completed", "failed", "async"])
        result = result or ("int" if how == "completed" else self.random.choice(["int", "int", "void"]))
        ending = self.random.choice(EXCEPTIONS) if how == "failed" else self.ending()
        made = self.add(result, [])
        if how == "new":
            self.roots.append(made)
            self.unused_roots.append(made)
        # supplyAsync would throw a rejection at its caller, and leave no future to number: completeAsync shows that.
        return f"make {how} {result} {self.random.choice(['manual', 'direct'])} {ending}"

    def then(self):
        method = self.random.choice(list(METHODS))
        first_type, second_type, result = METHODS[method]
        first = self.pick(first_type)
        second = self.pick(self.types[first] if second_type == "same" else second_type,
                           rivals=[first] if "Either" in method else [])
        executor = self.random.choice(EXECUTORS) if self.random.random() < self.async_rate else "sync"
        uses_second = re.search("Compose|Combine|Both|Either", method)
        stage = self.add(self.types[first] if result == "same" else result, [first, second] if uses_second else [first])
        ending = self.ending()
        if self.unused_roots and self.random.random() < 0.3:
            ending = self.unused_roots.pop()
            self.causes[ending] |= self.causes[stage]
        return f"then {method} {first} {executor} {ending} {second}"

    def gather(self):
        method = self.random.choice(["allOf", "anyOf"])
        source_type = self.types[self.pick()]
        sources = []
        for _ in range(self.random.randint(0, 5)):
            sources.append(self.pick(source_type, rivals=sources if method == "anyOf" else []))
        self.add(source_type if method == "anyOf" and sources else "void", sources)
        return " ".join([method, *map(str, sources)])

    def add(self, result, sources):
        index = len(self.types)
        self.types.append(result)
        self.causes.append({index}.union(*(self.causes[source] for source in sources)))
        self.unused_roots = [root for root in self.unused_roots if root not in sources]
        return index

    def finish(self):
        random = self.random
        target = random.choice(self.roots) if random.random() < 0.6 else self.pick()
        if random.random() < 0.1:
            return f"completeAsync {target} {random.choice(EXECUTORS)} {self.ending()}"
        if random.random() > self.failure_rate:
            return f"complete {target}"
        if random.random() < 0.6:
            return f"fail {target} {random.choice(EXCEPTIONS)}"
        return f"cancel {target} {random.choice(['true', 'false'])}"

    def serve(self):
        return f"{'drop' if self.random.random() < 0.1 else 'run'} {self.random.randrange(60)}"

    def ending(self):
        return self.random.choice(EXCEPTIONS) if self.random.random() < self.failure_rate / 2 else "returns"

    def pick(self, wanted=None, rivals=()):
        """An existing future, more often a late one, which makes the graph deep. It cannot tie with `rivals`."""
        candidates = [index for index, found in enumerate(self.types) if wanted in (None, found)
                      and all(index == rival or self.causes[index].isdisjoint(self.causes[rival]) for rival in rivals)]
        return self.random.choice(candidates[-4:] if self.random.random() < 0.4 else candidates)


class JoinScript(GraphScript):
    """Graphs that are built and joined on a fork/join worker.

    The tasks run in any order, so the only rival in an "either" is future 0, which stays incomplete until the end.
    """

    def lines(self):
        yield "graph"
        yield self.make("new", "int")
        yield self.make("completed", "int")
        for _ in range(4):
            yield f"batch {self.random.choice([1, 1, 2])}"
            for _ in range(self.random.randint(2, STEPS // 4)):
                yield self.random.choices([self.supply, self.then, self.all_of], [3, 6, 1])[0]()
            yield f"join {self.pick()}"
        yield "end"

    def supply(self):
        result = self.random.choice(["int", "int", "void"])
        self.add(result, [])
        return f"make async {result} forkJoin {self.ending()}"

    def then(self):
        method = self.random.choice(list(METHODS))
        first_type, second_type, result = METHODS[method]
        first = self.pick("int" if "Either" in method else first_type)
        second = 0 if "Either" in method else self.pick(self.types[first] if second_type == "same" else second_type)
        self.add(self.types[first] if result == "same" else result, [])
        return f"then {method} {first} {self.random.choice(['sync', 'forkJoin'])} {self.ending()} {second}"

    def all_of(self):
        source_type = self.types[self.pick()]
        sources = [self.pick(source_type) for _ in range(self.random.randint(1, 4))]
        self.add("void", [])
        return " ".join(["allOf", *map(str, sources)])

    def pick(self, expected_type=None):
        candidates = [index for index, found in enumerate(self.types) if index > 0 and expected_type in (None, found)]
        return self.random.choice(candidates[-4:])


def generate(random):
    return list((JoinScript if random.random() < 0.2 else GraphScript)(random).lines())
