package server

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// Grants are the privileges of the session's account and of its active roles. They are for what
// no statement can test: the catalog leaves out, without a word, all that an account may not see.
type Grants struct {
	database string
	lines    []grant
}

// A grant is one line of SHOW GRANTS. An empty name stands for all.
type grant struct {
	revoked         bool
	privileges      []string
	database, table string
}

const grantedName = "(\\*|[\\w$]+|`(?:[^`]|``)+`)"

var (
	grantLine     = lazy.Regexp(`^(GRANT|REVOKE) (.+?) ON ` + grantedName + `\.` + grantedName + ` (?:TO|FROM) `)
	columnList    = lazy.Regexp(`\(.*?\)`)
	nameWildcards = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")
)

const optionPrevents Code = 1290

// ReadGrants asks for the session's privileges. If the server will not tell, there are none.
func (c *Conn) ReadGrants(ctx context.Context) (g Grants, err error) {
	if _, err := c.Row(ctx, "SELECT DATABASE()", nil, &g.database); err != nil {
		return g, err
	}
	var line string
	err = c.Each(ctx, "SHOW GRANTS", nil, []any{&line}, func() { g.add(line) })
	switch {
	case Is(err, optionPrevents): // the server runs with skip-grant-tables
		g.add("GRANT ALL PRIVILEGES ON *.* TO anyone")
	case !RefusedStatement(err):
		return g, err
	}
	return g, nil
}

func (g *Grants) add(line string) {
	if m := grantLine().FindStringSubmatch(line); m != nil {
		privileges := strings.Split(columnList().ReplaceAllString(m[2], "(columns)"), ", ")
		g.lines = append(g.lines, grant{m[1] == "REVOKE", privileges, unquote(m[3]), unquote(m[4])})
	}
}

func unquote(name string) string {
	if name[0] == '`' {
		return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return strings.TrimPrefix(name, "*")
}

func (g grant) names(privilege string) bool {
	return slices.Contains(g.privileges, privilege) || slices.Contains(g.privileges, "ALL PRIVILEGES")
}

// covers reports whether a grant on whole databases, whose name is a LIKE pattern, includes this one.
func (g grant) covers(database string) bool {
	matched, _ := regexp.MatchString("^"+nameWildcards.Replace(regexp.QuoteMeta(g.database))+"$", database)
	return matched
}

// Everywhere reports whether the account has a privilege in every database.
func (g Grants) Everywhere(privilege string) bool {
	return slices.ContainsFunc(g.lines, func(l grant) bool { return l.database == "" && l.names(privilege) }) &&
		!slices.ContainsFunc(g.lines, func(l grant) bool { return l.revoked && l.names(privilege) })
}

// OnTable reports whether the account is sure to have a privilege on a whole table of the session's database.
func (g Grants) OnTable(privilege, table string) bool {
	var global, revoked, onDatabase, lacking bool
	for _, l := range g.lines {
		switch has := l.names(privilege); {
		case l.database == "":
			global = global || has
		case l.table != "":
			if has && l.database == g.database && l.table == table {
				return true
			}
		case !l.covers(g.database):
		case l.revoked:
			revoked = revoked || has
		default: // of several patterns that match, the server applies only one
			onDatabase, lacking = onDatabase || has, lacking || !has
		}
	}
	return global && !revoked || onDatabase && !lacking
}
