package k8s

import (
	"maps"
	"time"
)

// cacheSink is the side of a Cache that its watch writes to.
type cacheSink struct{ *Cache }

// BeginRelist forgets what was ahead: the list is sent after this, so it will be newer still.
// Revisions may even go back, if the cluster was restored from a backup.
func (s cacheSink) BeginRelist() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, seen := range s.ahead {
		if seen.object != nil {
			s.objects[key] = seen.object
		}
	}
	clear(s.ahead)
	s.reached, s.unseen = 0, make(map[Key]struct{}, len(s.objects))
	for key := range s.objects {
		s.unseen[key] = struct{}{}
	}
}

func (s cacheSink) Upsert(obj *Object) {
	if !s.keeps(obj) {
		s.Delete(obj)
		return
	}
	obj.memos = s.cluster.registry.memos
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.objects[obj.Key]
	s.objects[obj.Key] = obj
	if s.advance(obj) && (old == nil || old.UID != obj.UID || old.ResourceVersion != obj.ResourceVersion || s.unseen == nil) {
		s.notify(obj.Key, obj)
	}
}

func (s cacheSink) Delete(obj *Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.objects[obj.Key] != nil || s.ahead[obj.Key].object != nil
	delete(s.objects, obj.Key)
	if s.advance(obj) && held {
		s.notify(obj.Key, nil)
	}
}

// advance notes an event, and reports whether it is the newest that is known of its object.
func (s cacheSink) advance(obj *Object) bool {
	at := revision(obj.ResourceVersion)
	s.reached, s.moved = max(s.reached, at), time.Now()
	delete(s.unseen, obj.Key)
	seen := s.ahead[obj.Key]
	if seen.revision <= at {
		delete(s.ahead, obj.Key)
	}
	return seen.revision <= at || seen.object == nil
}

func (s cacheSink) Synced() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.unseen {
		delete(s.objects, key)
		if s.ahead[key].object == nil {
			s.notify(key, nil)
		}
	}
	s.unseen, s.moved = nil, time.Now()
	s.reached = max(s.reached, revision(s.listVersion))
	// What the list's revision covers and the list did not hold has been deleted since.
	maps.DeleteFunc(s.ahead, func(key Key, seen sighting) bool {
		if seen.revision <= s.reached {
			s.notify(key, s.objects[key])
		}
		return seen.revision <= s.reached
	})
}
