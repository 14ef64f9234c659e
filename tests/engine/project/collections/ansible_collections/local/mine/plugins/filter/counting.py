class FilterModule:
    def __init__(self):
        self.seen = []

    def filters(self):
        return {"count": self.count}

    def count(self, value):
        self.seen.append(value)
        return len(self.seen)
