package shuffle

import "github.com/switchyard/switchyard/lib/internal/base/swar"

func init() {
	if swar.HasAVX512 { // some older processors have PEXT too, but take hundreds of cycles for it
		pack = packBMI2
	}
}

//go:noescape
func packBMI2(p *packer, entries []entry, records []byte)
