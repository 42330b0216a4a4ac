package envs

// Layout places the states of a grid-like world on a map.
type Layout struct {
	Rows    int
	Columns int
	Labels  []string            // by cell, row-major: "#" is a wall and "" plain floor
	Cell    func(state int) int // -1 for a state that is off the map

	Tiles     map[string]Tile         // optional: what the labels stand for
	EastWalls []int                   // optional: the cells with a wall between them and the next
	Pieces    func(state int) []Piece // optional: what else a state puts on the map
}

// Tile is a kind of cell.
type Tile struct {
	Role    Role   `json:"role,omitempty" enum:"goal,hazard,exit"`
	Meaning string `json:"meaning"`
}

// Role says whether a tile is one to seek or to avoid, or only that episodes end there. Most have none.
type Role string

// The roles of tiles.
const (
	Goal   Role = "goal"
	Hazard Role = "hazard"
	Exit   Role = "exit"
)

// Piece is a thing whose cell depends on the state, such as a passenger.
type Piece struct {
	Cell   int    `json:"cell"`
	Symbol string `json:"symbol"`
	Name   string `json:"name"`
}
