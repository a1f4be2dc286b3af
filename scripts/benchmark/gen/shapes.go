package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

var notes = []string{``, `gift`, `leave at door, ring twice`, `the ""large"" size`}

// orders: id, customer, time, quantity, note, all in quotes. Every customer holds a comma,
// and some notes hold quotes.
func orders(r *rand.Rand) rowFunc {
	var id uint64
	return func(b []byte) []byte {
		id++
		customer := r.Uint64N(20_000)
		b = append(strconv.AppendUint(append(b, '"'), id, 10), `","`...)
		b = append(appendWord(b, 1e6+customer/20), ", "...)
		b = append(appendWord(b, 1e4+customer%20), `","`...)
		b = append(appendTime(b, r), `","`...)
		b = append(strconv.AppendUint(b, 1+r.Uint64N(20), 10), `","`...)
		return append(append(b, pick(r, notes)...), '"')
	}
}

// sales: store, city, product, time, quantity, price to two places, tax to four.
func sales(r *rand.Rand) rowFunc {
	return func(b []byte) []byte {
		b = fmt.Appendf(b, "%d\t%s\t", 1+r.IntN(2000), pick(r, cities))
		b = append(appendWord(b, 1e6+r.Uint64N(5000)), '\t')
		b = appendTime(b, r)
		return fmt.Appendf(b, "\t%d\t%d.%02d\t%d.%04d", 1+r.IntN(20), r.IntN(2000), r.IntN(100), r.IntN(100), r.IntN(10_000))
	}
}

// pages: an address of about 100 bytes, whose first 50 hardly vary, and milliseconds.
func pages(r *rand.Rand) rowFunc {
	return func(b []byte) []byte {
		page := r.Uint64N(500_000)
		b = append(b, "https://shop.example.com/catalogue/departments/"...)
		b = append(appendWord(b, 1e6+page%40), "/products/"...)
		b = append(appendWord(b, 1e8+page/40), "?campaign=spring&item="...)
		b = append(appendID(b, page), '\t')
		return strconv.AppendUint(b, 1+r.Uint64N(5000), 10)
	}
}

// wide: 30 columns. The 15th is a time, the other odd ones are words and the even ones numbers.
func wide(r *rand.Rand) rowFunc {
	return func(b []byte) []byte {
		for column := 1; column <= 30; column++ {
			switch {
			case column == 15:
				b = appendTime(b, r)
			case column%2 == 1:
				b = appendWord(b, 1e6+r.Uint64N(1000))
			default:
				b = strconv.AppendUint(b, r.Uint64N(100_000), 10)
			}
			b = append(b, '\t')
		}
		return b[:len(b)-1]
	}
}

var (
	methods  = []string{"GET", "GET", "GET", "POST"}
	statuses = []string{"200", "200", "200", "200", "301", "304", "404", "500"}
	browsers = []string{"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0", "curl/8.5.0"}
)

// weblog: a web server's access log in the combined format.
func weblog(r *rand.Rand) rowFunc {
	return func(b []byte) []byte {
		b = fmt.Appendf(b, "10.%d.%d.%d - - ", r.IntN(256), r.IntN(256), r.IntN(256))
		b = randomTime(r).AppendFormat(b, "[02/Jan/2006:15:04:05 -0700]")
		b = appendWord(fmt.Appendf(b, ` "%s /products/`, pick(r, methods)), 1e6+r.Uint64N(5000))
		return fmt.Appendf(b, ` HTTP/1.1" %s %d "-" "%s"`, pick(r, statuses), r.IntN(100_000), pick(r, browsers))
	}
}
