module corpus

go 1.26.0

require github.com/goasan/goasan v0.0.0

replace github.com/goasan/goasan => ../..
