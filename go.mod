module github.com/goasan/goasan

go 1.26.8

require golang.org/x/tools v0.53.0

require github.com/google/go-cmp v0.7.0 // indirect
