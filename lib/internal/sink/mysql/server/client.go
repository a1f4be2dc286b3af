package server

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/optionfile"
)

const (
	// firstContact is short, since a server that has never answered is likely a wrong address.
	firstContact = 10 * time.Second
	// outage is how long a server that has answered may stay away, as for a restart.
	outage = 5 * time.Minute
	// queue is how long to wait for a free connection or for another load.
	queue = 6 * time.Hour
	// replays is how often work is begun again after a fault.
	replays = 12

	shortestPause = 10 * time.Millisecond
	longestPause  = 2 * time.Second
)

// ErrQueued marks work that is only waiting for another load, and so has not failed.
var ErrQueued = errors.New("another load holds the lock")

// A Client reaches one database. It keeps no connection between calls of Do,
// so slow input can neither time one out nor keep one from another task.
type Client struct {
	Options *optionfile.Options
	// Status, if not nil, is told what the load is doing or waiting for.
	Status func(string)

	answered bool
}

// Report passes a line to Status.
func (c *Client) Report(format string, args ...any) {
	if c.Status != nil {
		c.Status(fmt.Sprintf(format, args...))
	}
}

// Do runs work on a new connection, and again on another after a passing fault.
// Work must be safe to repeat even if its last COMMIT went through.
func (c *Client) Do(ctx context.Context, work func(*Conn) error) error {
	start := time.Now()
	lastSeen, faults := start, 0
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		connected, err := c.attempt(ctx, work)
		var patient bool
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, ErrQueued) || Is(err, crowdedCodes...):
			lastSeen, patient = time.Now(), time.Since(start) < queue
		case !passing(err):
			return err
		case connected:
			faults++
			lastSeen, patient = time.Now(), faults <= replays
		case c.answered:
			patient = time.Since(lastSeen) < outage
		default:
			patient = time.Since(start) < firstContact
		}
		if !patient {
			return fmt.Errorf("gave up after %v: %w", time.Since(start).Round(time.Second), err)
		}
		c.Report("trying again: %v", err)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func (c *Client) attempt(ctx context.Context, work func(*Conn) error) (connected bool, err error) {
	var log causeLog
	defer func() { err = log.explain(err) }()
	conn, err := connect(ctx, c.Options, &log)
	if err != nil {
		return false, fmt.Errorf("connecting to database %v: %w", c.Options, err)
	}
	defer conn.close()
	c.answered = true
	return true, work(conn)
}
