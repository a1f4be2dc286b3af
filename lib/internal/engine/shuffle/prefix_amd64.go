package shuffle

import "github.com/switchyard/switchyard/lib/internal/base/swar"

func init() {
	if swar.HasAVX512 { // some older processors have PEXT too, but take hundreds of cycles for it
		pack = func(p *packer, entries []entry, records []byte) {
			packBMI2(p, entries, records, &swar.Masks[swar.Overhang])
		}
	}
}

//go:noescape
func packBMI2(p *packer, entries []entry, records []byte, keepNone *byte)
