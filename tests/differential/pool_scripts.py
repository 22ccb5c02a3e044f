"""Random scripts for a ThreadPoolExecutor or a ScheduledThreadPoolExecutor.

    pool QUEUE CAPACITY CORE MAXIMUM POLICY      the first line; the queue "delayed" means a scheduled pool
    add HOW PRIORITY TEMPER [DELAY [PERIOD]]     a job that waits at a gate; times are in nanoseconds
    release|fail running N                       opens a gate, and the job returns or throws
    cancel GROUP INTERRUPT N, remove GROUP N     N picks one of the jobs in GROUP: running, queued or any
    set SETTING VALUE
    expire                                       lets the keep-alive time of the idle workers run out
    purge, prestart, prestartAll, shutdown, shutdownNow
    end                                          the last line: stops the pool and opens every gate

Every time is either over at once or hours away, so no trace depends on how fast it was made.
"""

STEPS = 40
HOUR = 3600 * 10**9
QUEUES = ["linked", "unbounded", "array", "fairArray", "synchronous", "fairSynchronous", "priority", "deque"]
POLICIES = ["abort", "callerRuns", "discard", "discardOldest"]
BOOLEANS = ["true", "false"]


class PoolScript:
    def __init__(self, random):
        self.random = random
        self.queue = "delayed" if random.random() < 1 / 3 else random.choice(QUEUES)
        self.scheduled = self.queue == "delayed"
        self.core = random.randint(0, 3)
        self.maximum = 2**31 - 1 if self.scheduled else max(1, self.core + random.randint(0, 2))
        self.core_times_out = False

    def lines(self):
        random = self.random
        yield f"pool {self.queue} {random.randint(1, 4)} {self.core} {self.maximum} {random.choice(POLICIES)}"
        # Each script has its own mix, so that some fill the pool and others keep it idle.
        mix = {self.add: 14, self.open_gate: 7, self.cancel: 4, self.remove: 2, self.resize: 4,
               self.configure: 4 if self.scheduled else 2, self.maintain: 3}
        weights = [weight * random.uniform(0.3, 1.7) for weight in mix.values()]
        shutdown_at = random.randint(STEPS // 3, STEPS + STEPS // 4)
        for index in range(STEPS):
            if index == shutdown_at or (index > shutdown_at and random.random() < 0.08):
                yield random.choice(["shutdown", "shutdown", "shutdownNow"])
            else:
                yield random.choices(list(mix), weights)[0]()
        yield "end"

    def add(self):
        random = self.random
        job = f"{random.randint(0, 2)} {random.choice(['polite', 'polite', 'stubborn'])}"
        if not self.scheduled:
            return f"add {random.choice(['execute', 'submit', 'submit', 'futureTask'])} {job}"
        how = random.choice(["execute", "submit", "schedule", "schedule", "fixedRate", "fixedDelay"])
        delay = random.choice([0, 0, 0, -HOUR, HOUR, 2 * HOUR])
        period = random.choice([1, 1, 1, HOUR, HOUR, 3 * HOUR, 0])
        times = {"execute": "", "submit": "", "schedule": f" {delay}"}.get(how, f" {delay} {period}")
        return f"add {how} {job}{times}"

    def open_gate(self):
        return f"{self.random.choice(['release', 'release', 'fail'])} running {self.pick()}"

    def cancel(self):
        group = self.random.choice(["running", "queued", "queued", "any"])
        return f"cancel {group} {self.random.choice(BOOLEANS)} {self.pick()}"

    def remove(self):
        return f"remove {self.random.choice(['queued', 'queued', 'any'])} {self.pick()}"

    def resize(self):
        """Some of the sizes are illegal, and must be refused."""
        if self.random.random() < 0.6:
            size = self.random.randint(-1, 5)
            if 0 <= size <= self.maximum:
                self.core = size
            return f"set core {size}"
        size = self.random.randint(0, 6)
        if size >= max(1, self.core):
            self.maximum = size
        return f"set maximum {size}"

    def configure(self):
        timers = ["removeOnCancel", "keepDelayed", "keepPeriodic"] if self.scheduled else []
        setting = self.random.choice(["policy", "policy", "coreTimeOut"] + 2 * timers)
        value = self.random.choice(POLICIES if setting == "policy" else BOOLEANS)
        if setting == "coreTimeOut":
            self.core_times_out = value == "true"
        return f"set {setting} {value}"

    def maintain(self):
        # Java's last worker spins on a far-off timer if its keep-alive time is tiny, and so would never settle.
        could_spin = self.scheduled and (self.core == 0 or self.core_times_out)
        return self.random.choice(["purge", "purge", "prestart", "prestartAll"] + ([] if could_spin else ["expire"]))

    def pick(self):
        return self.random.randrange(60)


def generate(random):
    return list(PoolScript(random).lines())
