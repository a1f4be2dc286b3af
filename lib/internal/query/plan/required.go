package plan

import "slices"

// markRequired finds an exchange that makes nothing of a key which one input lacks. A run that maps
// that input first can drop the other pairs of the exchange by a Bloom filter.
func (b *builder) markRequired() {
	for _, e := range b.Exchanges {
		for _, r := range b.Readers {
			if e.requires(&r.Port) {
				b.Filtered, r.Required = e, true
				return
			}
		}
	}
}

func (e *Exchange) requires(port *Port) bool {
	isAllOf := func(pipelines []pipeline) bool {
		return len(pipelines) > 0 && !slices.ContainsFunc(pipelines, func(s pipeline) bool { return s.port != port })
	}
	switch reduce := e.Reduce.(type) {
	case *Matching:
		side := slices.IndexFunc(reduce.pipelines, isAllOf)
		return !slices.ContainsFunc(reduce.Results, func(r *MatchResult) bool { return !slices.Contains(r.in, side) })
	case *Merge:
		return e.Within == nil && reduce.Forwarded == nil && isAllOf(reduce.required)
	}
	return false
}
